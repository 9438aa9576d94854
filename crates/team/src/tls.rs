//! How far the server's certificate is checked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{WebPkiSupportedAlgorithms, ring, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use rustls_platform_verifier::BuilderVerifierExt;

use crate::Error;

pub(crate) enum Trust {
    /// Encrypted, but to whoever answers.
    Anyone,
    /// Signed by a root in this file.
    Signed(PathBuf),
    /// Signed, by a root in this file or else one that the system trusts, and made out to the host.
    Named(Option<PathBuf>),
}

impl Trust {
    pub(crate) fn client_config(&self) -> Result<ClientConfig, Error> {
        #[expect(deprecated, reason = "the other provider is a large C library")]
        let provider = Arc::new(ring::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| Error::Roots(error.to_string()))?;
        let any_host = |roots| Arc::new(AnyHostVerifier { roots, algorithms });
        let builder = match self {
            Self::Anyone => builder.dangerous().with_custom_certificate_verifier(any_host(None)),
            Self::Signed(file) => builder.dangerous().with_custom_certificate_verifier(any_host(Some(roots(file)?))),
            Self::Named(Some(file)) => builder.with_root_certificates(roots(file)?),
            Self::Named(None) => builder.with_platform_verifier().map_err(|error| Error::Roots(error.to_string()))?,
        };
        Ok(builder.with_no_client_auth())
    }
}

fn roots(file: &Path) -> Result<RootCertStore, Error> {
    let certificates = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates.map_err(|error| Error::Roots(error.to_string()))?);
    if roots.is_empty() { Err(Error::Roots("the file holds no certificate".to_owned())) } else { Ok(roots) }
}

/// Checks the handshake's signatures and, given roots, the chain, but not the host's name.
#[derive(Debug)]
struct AnyHostVerifier {
    roots: Option<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for AnyHostVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.roots {
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, self.algorithms.all)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
